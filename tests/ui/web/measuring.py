"""Where things are on a page, in CSS pixels."""

_BOXES = """nodes => nodes
  .filter(node => node.checkVisibility({visibilityProperty: true}))
  .map(node => ({...node.getBoundingClientRect().toJSON(), text: node.textContent}))"""
# Whether a tap in the middle of each node would land on it, which it does not if something covers it.
_COVERED = """nodes => nodes.filter(node => {
  const {x, y, width, height} = node.getBoundingClientRect();
  return !node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}).map(node => node.outerHTML.slice(0, 80))"""


def boxes(page, selector):
    return page.locator(selector).evaluate_all(_BOXES)


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
    return across > 1 and down > 1


def outside(page, selector, top=0, right=0, bottom=0, left=0):
    """What is not wholly inside the window, less these margins."""
    width, height = page.viewport_size["width"], page.viewport_size["height"]
    return [
        box
        for box in boxes(page, selector)
        if min(box["top"] - top, box["left"] - left) < -0.5
        or min(width - right - box["right"], height - bottom - box["bottom"]) < -0.5
    ]


def covered(page, selector):
    return page.locator(selector).evaluate_all(_COVERED)


def cut_short(page, selector):
    script = (
        "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.textContent)"
    )
    return page.locator(selector).evaluate_all(script)


def scrolls(page):
    root = "document.documentElement"
    return page.evaluate(f"{root}.scrollHeight > innerHeight || {root}.scrollWidth > innerWidth")


def turn_to(page, width, height):
    """Resizes the window, and waits until the hand has been laid out again."""
    page.set_viewport_size({"width": width, "height": height})
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def stop_the_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)
