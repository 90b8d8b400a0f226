"""Classification schemes: their files, their codes and their editions. All that is particular to one is here."""

from loaders.schemes.codes import CodeList, read_codes
from loaders.schemes.completion import complete_scheme
from loaders.schemes.editions import read_conversion, with_previous_edition
from loaders.schemes.files import read_scheme

__all__ = ["CodeList", "complete_scheme", "read_codes", "read_conversion", "read_scheme", "with_previous_edition"]
