"""Words that shape a question without saying what it is about."""

ENGLISH_STOPWORDS = frozenset(
    """
    a about again am an and any are aren as at be been being but by can could couldn d did didn do does doesn
    doing don for from had has hasn have haven having he her hers him his how i if in into is isn it its just
    ll m many me much my of on or our ours re s she should so some such t than that the their theirs them
    then there these they this those to us ve was wasn we were what when where which while who whom whose
    why will with won would you your yours
    """.split()  # noqa: SIM905
)

# A pair of characters that straddles one of these is rare only by accident.
CHINESE_PARTICLES = "[的了是]"
CHINESE_QUESTION_WORDS = (
    "为什么|是?什么时候|是?什么|怎么样?|怎样|如何|哪[里些个儿一]?|多少|是?谁|请问|是否|[吗呢]$"
)
