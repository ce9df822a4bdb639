"""The two ways in which a request is not met."""

from exacthmm.errors import ExactHMMError


class UnmetError(ExactHMMError):
    """No case was generated. `verdict` says whether there can be one."""

    verdict: str

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}"


class ImpossibleError(UnmetError):
    """It is proved that no case meets the request."""

    verdict = "impossible"


class NotFoundError(UnmetError):
    """The search gave up. A case may still exist."""

    verdict = "not found"
