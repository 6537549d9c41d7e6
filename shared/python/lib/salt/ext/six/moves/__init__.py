import builtins
import configparser
import http.client as http_client
import pickle as cPickle
import queue
from builtins import filter, input, map, range, zip
from functools import reduce
from io import StringIO
from itertools import zip_longest
from shlex import quote as shlex_quote

xrange = range
