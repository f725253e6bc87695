"""Where pigkit's own files are, in a checkout or once it is installed."""

from pathlib import Path

# Holds the packages pigkit and pigunit_py.
PACKAGES = Path(__file__).resolve().parents[2]
_INSTALLED_DATA = PACKAGES / "pigunit_py" / "data"
# Holds bridge/, docker/, loaders/, scripts/ and udfs/.
DATA = _INSTALLED_DATA if _INSTALLED_DATA.is_dir() else PACKAGES
