"""Text as it arrives in JSON."""


def well_formed(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no later request or results file could."""
    return text.encode(errors="replace").decode()
