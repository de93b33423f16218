"""The error that users can put right themselves."""


class InputError(ValueError):
    """Bad data or a bad setting. The message says what, where, and what to do; commands print it without a trace."""
