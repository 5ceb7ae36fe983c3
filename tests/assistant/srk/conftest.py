import pytest

from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.budget import Budget
from assistant.srk.engine import Query


@pytest.fixture
def query_for():
    def make(state, seconds=30):
        vocabulary = Vocabulary(state, available_operators(state))
        return Query(state, state.graph, vocabulary, Budget(seconds))

    return make
