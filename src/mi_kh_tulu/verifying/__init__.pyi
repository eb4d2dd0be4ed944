from .problems import file_problems as file_problems
from .verify import VerifyResult as VerifyResult
from .verify import verify as verify
from .verify import verify_folder as verify_folder
