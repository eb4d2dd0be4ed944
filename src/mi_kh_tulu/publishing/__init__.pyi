from .push import PushResult as PushResult
from .push import push as push
