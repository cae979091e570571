"""Everything that can go wrong other than a candidate program, whose failure is a value."""


class ReLoopError(Exception):
    """A failure with a message written for the user."""

    exit_status = 3


class InputError(ReLoopError):
    """Bad usage, or a file that cannot be read as what it should be."""

    exit_status = 2


class SetupError(ReLoopError):
    """Nothing can run until the user acts: a bad key, no sandbox, a full disk."""


class InfrastructureError(ReLoopError):
    """One item could not be finished, through no fault of the candidate.

    `status` is a short name such as `api_error`. A permanent error would recur under the same
    settings, so a resumed sweep does not try it again.
    """

    def __init__(self, message: str, status: str = "infrastructure", permanent: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.permanent = permanent
