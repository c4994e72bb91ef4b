"""Match idle jobs against slots, both ways, as the negotiator would."""
