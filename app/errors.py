"""Every failure that a user can cause or cure, each with its stable code and HTTP status."""

import errno
import os


class TexturefindError(Exception):
    """The message is one sentence or two that name the cause and the cure."""

    code = "internal_error"
    status = 500


class UnauthorisedError(TexturefindError):
    code = "unauthorised"
    status = 401


class ForbiddenError(TexturefindError):
    code = "forbidden"
    status = 403


class NotFoundError(TexturefindError):
    code = "not_found"
    status = 404


class ConflictError(TexturefindError):
    code = "conflict"
    status = 409


class StillFillingError(ConflictError):
    code = "still_filling"


class TooLargeError(TexturefindError):
    code = "too_large"
    status = 413


class NotAPictureError(TexturefindError):
    code = "not_a_picture"
    status = 415


class UnusablePictureError(TexturefindError):
    code = "unusable_picture"
    status = 422


class InvalidRequestError(TexturefindError):
    code = "invalid_request"
    status = 422


class RateLimitedError(TexturefindError):
    code = "rate_limited"
    status = 429

    def __init__(self, seconds: int) -> None:
        super().__init__(f"There have been too many searches. Try again in {seconds} s.")
        self.seconds = seconds


class UnavailableError(TexturefindError):
    """Trying again later may work."""

    code = "unavailable"
    status = 503


class BusyError(UnavailableError):
    code = "busy"


class StorageFullError(UnavailableError):
    code = "storage_full"


class ModelUnavailableError(UnavailableError):
    code = "model_unavailable"


class DamagedError(TexturefindError):
    """Something that was stored is missing, or is not what was written."""

    code = "damaged"


def of_disk(error: BaseException, what: str) -> UnavailableError:
    """The error to report when the operating system would not read or write `what`."""
    if any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT)):
        return StorageFullError(f"The disk for {what} is full. Free some space and try again.")
    if any(os.strerror(number) in str(error) for number in (errno.EROFS, errno.EACCES, errno.EPERM)):
        return UnavailableError(
            f"The folder for {what} is read-only or not permitted. Check its mount and owner."
        )
    return UnavailableError(f"The store for {what} is not available. Try again shortly.")
