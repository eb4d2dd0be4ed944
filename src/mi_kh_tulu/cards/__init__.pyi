from .card import Card as Card
from .card import make_card as make_card
from .metadata import SAMPLE_NOTICE as SAMPLE_NOTICE
from .metadata import describe_config as describe_config
from .metadata import digest_of as digest_of
from .metadata import in_listing_order as in_listing_order
