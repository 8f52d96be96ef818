from .domain import Domain as Domain
from .evaluation import Evaluation as Evaluation
from .evaluation import evaluate as evaluate
from .iteration import NothingLearned as NothingLearned
from .iteration import policy_iteration as policy_iteration
from .policy import Policy as Policy
from .ranking.ranker import PairwiseRanker as PairwiseRanker
from .run import Run as Run
