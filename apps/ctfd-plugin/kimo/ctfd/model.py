"""The table of the challenges that run on KIMO."""

from CTFd.models import db
from CTFd.plugins.dynamic_challenges import DynamicChallenge


class KimoChallenge(DynamicChallenge):
    """A dynamic challenge with a template. Its points are fixed while its minimum equals its initial value."""

    __tablename__ = "kimo_challenge"
    __mapper_args__ = {"polymorphic_identity": "kimo"}

    id = db.Column(db.Integer, db.ForeignKey("dynamic_challenge.id", ondelete="CASCADE"), primary_key=True)
    template = db.Column(db.String(253), nullable=False)
