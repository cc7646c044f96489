"""The start page and the Data page: where data comes in, and where it is corrected."""

from pairloom.ui.home.revise import data_page
from pairloom.ui.home.welcome import home_page

__all__ = ["data_page", "home_page"]
