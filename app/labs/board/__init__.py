"""The view of a lesson's own text, equations and picture."""

from app.labs.board.view import BoardView

VIEWS = (BoardView,)
