from .pull import PullResult as PullResult
from .pull import pull as pull
from .push import PushResult as PushResult
from .push import push as push
