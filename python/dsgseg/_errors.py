"""What dsgseg raises, and what it warns with."""


class Error(Exception):
    """The base of all that dsgseg raises."""


class OptionError(Error, ValueError):
    """An argument is out of range, or names a model that does not exist."""


class ModelError(Error, RuntimeError):
    """A model, its word vectors or a tokenizer cannot be had or used."""


class DataError(Error, OSError):
    """A file or a corpus cannot be read."""


class Note(UserWarning):
    """A result differs from what was asked for, as when one limit gives way to another."""
