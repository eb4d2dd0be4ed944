from .forms import DEFAULT_FORMAT as DEFAULT_FORMAT
from .forms import form_of as form_of
from .mixing import Part as Part
from .mixing import mix as mix
