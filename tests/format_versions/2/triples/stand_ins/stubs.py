from pigkit import outputSchema


@outputSchema("loud:chararray")
def shout(text):
    return text.upper()
