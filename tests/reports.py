"""A check that both reports share."""


def cut_off_tables(page, url):
    """The tables that have to be scrolled sideways, at widths from a small phone's up."""
    page.goto(url)
    found = []
    for width in (320, 390, 600, 860, 1280):
        page.set_viewport_size({"width": width, "height": 740})
        for table in page.locator(".scroll").all():
            if table.evaluate("table => table.scrollWidth > table.clientWidth"):
                found.append((width, table.get_attribute("aria-label")))
    assert page.locator(".scroll").count()
    return found
