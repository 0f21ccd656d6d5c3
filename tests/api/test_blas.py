import subprocess
import sys

# In a process of its own, where SciPy's BLAS is loaded after hmmvc's first call.
PROGRAM = """
from threadpoolctl import threadpool_info, threadpool_limits
from hmmvc_core.api.blas import one_blas_thread
import numpy

@one_blas_thread()
def inside():
    return counts()

def counts():
    return {library["num_threads"] for library in threadpool_info()}

inside()
import scipy.linalg
threadpool_limits(2)
print(inside(), counts())
"""


def test_every_blas_has_one_thread_in_a_call_and_gets_its_own_back():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.stdout == "{1} {2}\n", result.stderr


OVERLAP = """
first, second = one_blas_thread(), one_blas_thread()
first.__enter__()
second.__enter__()
first.__exit__(None, None, None)
during = counts()
second.__exit__(None, None, None)
print(during, counts())
"""


def test_calls_that_overlap_keep_the_limit_until_the_last_ends():
    """Also in its own process, since BLAS may stay at one thread after other tests' commands."""
    command = [sys.executable, "-c", PROGRAM + OVERLAP]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout.splitlines()[1:] == ["{1} {2}"], result.stderr
