"""What the JSON API takes and gives, for checking requests and for the OpenAPI document."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from protlog.report.review import Verdict
from protlog.report.server.access import MOST_BYTES

Count = Annotated[int, Field(ge=0, lt=2**63)]
Class = Annotated[str, Field(alias="class")]


class Body(BaseModel):
    # Only a string with a limit is checked for being Unicode at all.
    model_config = ConfigDict(extra="forbid", str_max_length=MOST_BYTES)


class Signed(Body):
    curator: str = Field("", max_length=200, description="By default, the server's --curator.")


class Commented(Signed):
    comment: str = Field("", max_length=10_000)


class Deciding(Commented):
    protein: str
    accept: list[str] = Field([], description="Classes. To change a call, reject it too.")
    reject: list[str] = Field([], description="Classes.")
    seen: Count | None = Field(
        None, description="The protein's `seen`. If it was decided since, the answer is 409."
    )


class AcceptingRule(Commented):
    rule: str


class Undoing(Signed):
    action: Count


class Goal(Body):
    goal: str = Field(max_length=10_000)
    limit: int = Field(100, ge=1, le=10_000, description="The most answers.")


class Sequences(Body):
    sequences: str = Field(description="FASTA, or one bare sequence.")
    interpro: str = Field("", description="InterProScan's output for them.")
    any_evidence: bool = Field(False, description="Go on without evidence that the rules test.")


class Scored(BaseModel):
    class_: Class
    confidence: float


class Call(Scored):
    rule: str


class Suspect(Scored):
    kind: str
    reason: str


class Decision(BaseModel):
    protein: str
    class_: Class
    name: str
    verdict: Verdict
    confidence: float | None
    rule: str


class StandingDecision(Decision):
    curator: str
    comment: str


class Action(BaseModel):
    id: int
    time: str
    curator: str
    model: str
    comment: str
    undoes: int | None
    undone_by: int | None
    count: int = Field(description="The number of decisions, of which the first few are listed.")
    decisions: list[Decision]


class Called(BaseModel):
    protein: str
    description: str
    calls: list[Call]
    runners_up: list[Scored]
    known: list[str] = Field(description="The classes that the facts state.")
    note: str


class Row(Called):
    suspects: list[Suspect] = Field(description="Filled only when the suspects are asked for.")
    decisions: list[StandingDecision]
    decided: bool
    seen: int = Field(description="The latest action that this row takes into account.")


class Protein(Row):
    history: list[Action]


class Page(BaseModel):
    total: int
    rows: list[Row]


class Recorded(BaseModel):
    action: int
    count: int = Field(description="The number of decisions that were made or withdrawn.")


class Answers(BaseModel):
    text: str


class Proved(Called):
    proof: dict[str, Any]


class Job(BaseModel):
    id: str
    state: Literal["waiting", "running", "done", "failed"]
    sequences: int
    any_evidence: bool = False
    problem: str = ""
    rows: list[Proved] = []
