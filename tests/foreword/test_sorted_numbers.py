from array import array

from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.sorted_numbers import SortedNumbers

NUMBERS = st.integers(0, 300) | st.integers(0, 2**64 - 1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sets(NUMBERS).map(sorted), st.lists(NUMBERS))
def test_it_finds_what_a_list_does(numbers, others):
    found = SortedNumbers(array("Q", numbers))
    for number in (*numbers, *others):
        assert found.find(number) == (numbers.index(number) if number in numbers else -1)
