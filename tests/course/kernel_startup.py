"""Run by each kernel under pytest: refuse the network, and draw each slider at its extremes."""


def _prepare_kernel():
    import itertools
    import sys

    from geneval_lite import course
    from geneval_lite.course.output import to_png
    from geneval_lite.course.sliders import slider

    def refuse_lookups(event, args):
        # Every HTTP client passes through here, even for a numeric address. The kernel's own
        # sockets belong to ZeroMQ and do not.
        if event in ("socket.getaddrinfo", "socket.gethostbyname"):
            raise RuntimeError(f"a lesson must not use the network, and this one sought {args[0]}")

    def tried_slider(draw, start=None, **choices):
        choices = {name: list(values) for name, values in choices.items()}
        ends = [(values[0], values[-1]) for values in choices.values()]
        corners = [dict(zip(choices, corner, strict=True)) for corner in itertools.product(*ends)]
        pictures = [to_png(draw(**corner)) for corner in corners]
        assert to_png(draw(**corners[0])) == pictures[0], "the slider's drawing is not pure"
        assert len(set(pictures)) > 1, "moving the slider changes nothing"
        slider(draw, start, **choices)

    sys.addaudithook(refuse_lookups)
    course.slider = tried_slider


if __name__ == "__main__":
    _prepare_kernel()
