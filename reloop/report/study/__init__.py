"""Results folders, read and grouped for reporting."""
