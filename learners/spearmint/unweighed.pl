call_confidence(_, _, [sure(Confidence, _, _)-_|_], Confidence).

:- dynamic(confidence_ground/4).
