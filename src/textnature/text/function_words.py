"""English function words that a frequency threshold misses."""

_WORDS = """
above according across actually again against ago ain't almost along already although always
amid among amongst another anybody anyhow anymore anyone anything anyway anywhere around away
became become becomes behind below beside besides between beyond both cannot cant despite didnt
doesnt doing done dont during each eg either else elsewhere enough etc ever every everybody
everyone everything everywhere except few further getting goes gone gonna gotten hath having
hello hence hers herself hey hi himself however ie im indeed inside instead isnt itself ive
least less let maybe meanwhile might mine moreover mostly must myself near nearly neither
nevertheless nobody none nor nothing nowhere often ok okay once onto others otherwise ought ours
ourselves outside own per perhaps please pls plz quite rather same seem seemed seems several
shall since somebody somehow someone something sometimes somewhere soon such thank thanks thee
theirs themselves therefore thou though through throughout thru thus thy together toward towards
under unless unlike until unto upon ur versus via whatever whenever whereas wherever whether
while whilst whoever whom whose within without wont yeah yes yet yours yourself yourselves
"""
ENGLISH_FUNCTION_WORDS = frozenset(_WORDS.split())
