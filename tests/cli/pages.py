"""Reads and replaces the document inside an HTML report."""

import json
import re

DOCUMENT = re.compile(r'(?<=id="document">).*?(?=</script>)')


def document_in(page):
    return json.loads(DOCUMENT.search(page)[0])


def with_document(page, document):
    return DOCUMENT.sub(lambda _: json.dumps(document).replace("<", "\\u003c"), page, count=1)
