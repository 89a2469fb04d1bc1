"""Where a board's squares lie in its picture. A board file has no coordinates, so they are worked out here.

Each circuit is a petal round Praha. Squares that two circuits share at their ends form a spoke between them,
and squares that only the world trip visits lie on an outer ring. A square that is shared in any other way is
drawn once for each circuit.
"""

import functools
import math
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise, permutations, product, takewhile
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from zoogym.envs.render.marks import Point, around, heading
from zoogym.envs.zoo.components import CIRCUITS, ROUTES
from zoogym.runtime.arrays import Array

PRAHA, PRAHA_RADIUS = (472.0, 482.0), 36
RIM, FIRST_SQUARE, PITCH, LARGEST, HALF_TRACK = 386, 68, 44, 21, 6
SECTOR = 360 / len(CIRCUITS)
LEFT, TOP, RIGHT, BOTTOM = 6, 48, 944, 918  # what the board may cover
Petal = tuple[str, int]  # a circuit, and 1 if its list runs clockwise in the picture or -1 if not


def _petals(circuits: Mapping[str, list[str]]) -> tuple[list[Petal], list[int]]:
    """The order round Praha in which neighbours share most, and how many each shares with the one before it."""

    @functools.cache
    def shared(first: Petal, second: Petal) -> int:
        ending = circuits[first[0]][:: -first[1]]
        starting = circuits[second[0]][:: second[1]]
        same = takewhile(lambda names: names[0] == names[1], zip(ending, starting, strict=False))
        return min(len(list(same)), len(ending) // 2, len(starting) // 2)

    def spokes(petals: list[Petal]) -> list[int]:
        return [shared(petals[index - 1], petal) for index, petal in enumerate(petals)]

    choices = (
        list(zip((CIRCUITS[0], *others), (1, *ways), strict=True))
        for others in permutations(CIRCUITS[1:])
        for ways in product((1, -1), repeat=len(CIRCUITS) - 1)
    )
    best = max(choices, key=lambda petals: sum(spokes(petals)))
    return best, spokes(best)


def _spread(outline: list[Point], squares: int, margins: tuple[bool, bool]) -> list[Point]:
    """Evenly along an outline. A margin leaves that end to a spoke's last square."""
    points = np.array(outline)
    walked = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    gaps = squares - 1 + sum(margins)
    where = (np.arange(squares) + margins[0]) / gaps * walked[-1] if gaps > 0 else np.full(squares, walked[-1] / 2)
    return list(zip(*(np.interp(where, walked, axis).tolist() for axis in points.T), strict=True))


class Geometry:
    def __init__(self, board: Mapping[str, Any]) -> None:
        circuits = board["circuits"]
        listed = {name for squares in circuits.values() for name in squares}
        strays = list(dict.fromkeys(name for name in board["world"] if name not in listed))
        self.rim = RIM - PITCH if strays else RIM
        self.paths: dict[str, list[Point]] = {}  # [list]: a point for each of its squares
        self.middles: dict[str, Point] = {}  # [circuit]
        self._lay_circuits(circuits)
        self.squares = {
            point: name
            for circuit, path in self.paths.items()
            for point, name in zip(path, circuits[circuit], strict=True)
        }
        self._lay_world(board["world"], len(strays))
        self.links = self._links()
        self._joined = set(self.links)
        self._centres = np.array(list(self.squares))
        self._track = np.vstack([np.linspace(*link, int(math.dist(*link) / 12) + 1) for link in self.links])
        self._tree = KDTree(self._centres)
        nearest = np.min(self._tree.query(self._centres, [2])[0])
        self.radius = round(float(min(0.48 * nearest, LARGEST)), 2)  # of a square
        self._boxes = np.empty((0, 4))  # the labels so far: their middles, half widths and half heights
        self._rings: dict[tuple[Point, int, float], list[Point]] = {}  # what `pawn_spots` has worked out

    def _lay_circuits(self, circuits: Mapping[str, list[str]]) -> None:
        petals, shares = _petals(circuits)
        spokes = []
        for index, count in enumerate(shares):
            shorter = min(len(circuits[name]) for name, _ in (petals[index - 1], petals[index]))
            is_long = count > 1 and count >= 0.2 * shorter
            end = self.rim if is_long else min(FIRST_SQUARE + PITCH * (count - 1), self.rim * 0.6)
            spokes.append(np.linspace(FIRST_SQUARE, end, count).tolist())
        for index, (name, way) in enumerate(petals):
            out = spokes[index]
            back = spokes[(index + 1) % len(petals)]
            angle = SECTOR * index
            first_leg, start = self._leg(out, angle, 1)
            last_leg, end = self._leg(back, angle + SECTOR, -1)
            outline = [*first_leg, *(around(PRAHA, self.rim, turn) for turn in np.linspace(start, end, 40)), *last_leg]
            path = [around(PRAHA, radius, angle) for radius in out]
            path += _spread(outline, len(circuits[name]) - len(out) - len(back), (not first_leg, not last_leg))
            path += [around(PRAHA, radius, (angle + SECTOR) % 360) for radius in back[::-1]]
            self.paths[name] = [(round(x, 1), round(y, 1)) for x, y in path[::way]]
            self.middles[name] = around(PRAHA, 0.6 * self.rim, angle + SECTOR / 2)

    def _leg(self, spoke: list[float], angle: float, side: int) -> tuple[list[Point], float]:
        """Where a circuit leaves a spoke that stops short of the rim, and the angle at which it meets the rim."""
        if spoke and spoke[-1] == self.rim:
            return [], angle
        fork = around(PRAHA, spoke[-1] + 0.85 * PITCH if spoke else 80, angle)
        return [around(fork, 26, angle + 90 * side)], angle + 7 * side

    def _lay_world(self, world: list[str], strays: int) -> None:
        points_of: dict[str, list[Point]] = {}
        for point, name in self.squares.items():
            points_of.setdefault(name, []).append(point)
        slots = max(strays, 56)
        free = list(range(slots))
        path = [PRAHA]
        for name in world:
            if name not in points_of:
                wanted = heading(PRAHA, path[-1]) / 360 * slots + 0.01
                slot = min(free, key=lambda slot: (slot - wanted) % slots)
                free.remove(slot)
                x, y = around(PRAHA, RIM, 360 * slot / slots)
                points_of[name] = [(round(x, 1), round(y, 1))]
                self.squares[points_of[name][0]] = name
            path.append(min(points_of[name], key=lambda point: math.dist(point, path[-1])))
        self.paths["world"] = path[1:]

    def _links(self) -> list[tuple[Point, Point]]:
        """The tracks between squares. The world trip's long jumps are left out, as they would cross the board."""
        links = {name: pairwise([PRAHA, *path, PRAHA]) for name, path in self.paths.items()}
        short = [link for link in links.pop("world") if math.dist(*link) < 2 * PITCH]
        return sorted({(min(link), max(link)) for link in chain(short, *links.values()) if link[0] != link[1]})

    def joins(self, start: Point, end: Point) -> bool:
        return (min(start, end), max(start, end)) in self._joined

    def route_points(self, route: int) -> list[Point]:
        """[position]"""
        trip, direction = ROUTES[route]
        walked = [PRAHA]
        for name in trip:
            walked += [*self.paths[name][:: 1 if direction == "cw" else -1], PRAHA]
        return walked

    def _room(self, spots: Array, half_width: float, half_height: float) -> Array:
        """[spot]: how far a box around it is from the nearest square, track, label or edge."""
        half = np.array([half_width, half_height])

        def gaps(centres: Array, halves: Array | float) -> Array:
            if np.ndim(halves) == 0:  # a large board has thousands of points, and few are near
                centres = centres[
                    np.abs(centres - spots.mean(axis=0)).max(axis=1) < np.ptp(spots, axis=0).max() + half_width + 60
                ]
            beyond = np.abs(spots[:, None] - centres) - half - halves
            return np.linalg.norm(np.maximum(beyond, 0), axis=2) + np.minimum(beyond.max(axis=2), 0)

        edges = np.hstack([spots - half - (LEFT, TOP), (RIGHT, BOTTOM) - spots - half])
        squares = gaps(self._centres, 0) - self.radius
        praha = gaps(np.array([PRAHA]), 0) - PRAHA_RADIUS
        return np.hstack(
            [edges, squares, praha, gaps(self._track, 0) - HALF_TRACK, gaps(self._boxes[:, :2], self._boxes[:, 2:])]
        ).min(axis=1)

    def covers(self, points: Array, margin: float) -> Array:
        """[...]: whether a point is off the map, or within `margin` of a square, track or label."""
        is_off = ((points < (LEFT, TOP)) | (points > (RIGHT, BOTTOM))).any(axis=-1)
        is_covered = is_off | (np.linalg.norm(points - PRAHA, axis=-1) < PRAHA_RADIUS + margin)
        for tree, reach in ((self._tree, self.radius + margin), (KDTree(self._track), HALF_TRACK + margin)):
            is_covered |= np.isfinite(tree.query(points, distance_upper_bound=reach)[0])
        xs, ys = np.moveaxis(points, -1, 0)
        for x, y, half_width, half_height in self._boxes:
            is_covered |= (np.abs(xs - x) < half_width + margin) & (np.abs(ys - y) < half_height + margin)
        return is_covered

    def claim_label(self, near: Point, gap: float, width: float, height: float) -> Point | None:
        """The middle of a free box beside a point, towards Praha if there is a choice; None if there is no room."""
        turns = np.radians(np.arange(0, 360, 15))
        ways = np.stack([np.sin(turns), -np.cos(turns)], axis=1)
        reach = np.clip(ways / np.abs(ways).max(axis=1, keepdims=True) * 2, -1, 1) * (width / 2, height / 2)
        for distances in ((gap, gap + 4, gap + 8), (gap + 14, gap + 20)):
            spots = np.vstack([near + (ways * distance + reach) * bool(gap) for distance in distances])
            room = self._room(spots, width / 2, height / 2)
            if (room > 1).any():
                # The less a label reaches towards other squares, the plainer it is which one it names.
                to_another = np.ravel(self._tree.query(spots, [2])[0])
                plainness = to_another - 1.1 * np.linalg.norm(spots - near, axis=1)
                is_outside = np.linalg.norm(spots - PRAHA, axis=1) > self.rim
                spot = spots[np.argmax(np.where(room > 1, plainness - 12 * is_outside, -math.inf))]
                self._boxes = np.vstack([self._boxes, [*spot, width / 2, height / 2]])
                return float(spot[0]), float(spot[1])
        return None

    def pawn_spots(self, square: Point, size: float) -> Iterator[Point]:
        """Free places for a pawn of this radius beside a square, the nearest first, with no label in between."""
        edge = PRAHA_RADIUS if square == PRAHA else self.radius
        for distance in range(math.ceil(edge + size + 6), RIM, 9):
            if (square, distance, size) not in self._rings:
                spots = np.array([around(square, distance, turn) for turn in range(0, 360, 9)]).round(1)
                pins = np.linspace(np.array([square]), spots, distance // 5)[
                    :, :, None
                ]  # [point on the way, spot, 1, axis]
                is_inside = np.abs(pins - self._boxes[:, :2]) < self._boxes[:, 2:] + 3
                is_cut = (is_inside[..., 0] & is_inside[..., 1]).any(axis=(0, 2))
                room = np.where(is_cut, 0, self._room(spots, 0, 0) - size)
                outwards = np.linalg.norm(spots - PRAHA, axis=1) / 1000
                order = np.argsort(-np.round(room, 1) - outwards, kind="stable")
                self._rings[square, distance, size] = [(x, y) for x, y in spots[order[room[order] > 0.5]].tolist()]
            yield from self._rings[square, distance, size]
