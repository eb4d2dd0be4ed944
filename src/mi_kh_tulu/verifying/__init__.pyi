from .verify import VerifyResult as VerifyResult
from .verify import verify as verify
