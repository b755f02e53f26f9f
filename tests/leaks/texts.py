ITEM = (
    "A ferry leaves Oban harbour with 48 passengers and 12 bicycles. At the first island, Morag counts 15 people going "
    "ashore and twice as many boarding. How many passengers does the ferry carry towards the second island?"
)
OTHER = (
    "The committee postponed its vote on the drainage scheme until engineers had surveyed the flooded lower meadows."
)
HOST = "Bread needs a warm kitchen, a little patience and flour that is strong enough to hold the rising dough. "
INSTRUCTION = "Read the following question carefully and reply with the letter of the single best option."


def found(report):
    return [(leak.row, leak.item) for leak in report.leaks]
