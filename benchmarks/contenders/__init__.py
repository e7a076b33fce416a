"""What gets timed. To add a peer, subclass `Contender` and list it here."""

from benchmarks.contenders.agentsview import Agentsview
from benchmarks.contenders.agrep import Agrep
from benchmarks.contenders.dsh import DshEngine
from benchmarks.contenders.floor import Floor
from benchmarks.contenders.hindlog import Hindlog

CONTENDERS = {contender.name: contender for contender in (Hindlog, Floor, Agentsview, Agrep, DshEngine)}
