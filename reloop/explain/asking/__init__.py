"""What a language model is asked. All that comes of it is marked as model-labelled."""
