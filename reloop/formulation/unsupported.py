"""The one way in which HiGHS declines a model."""


class Unsupported(BaseException):
    """Names a feature that HiGHS lacks. Not an Exception, so that a candidate's `except` lets it through."""

    def __init__(self, feature: str) -> None:
        super().__init__(feature)
        self.feature = feature

    def __str__(self) -> str:
        return f"HiGHS does not support {self.feature}"
