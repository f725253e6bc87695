"""Places on the globe, in degrees."""

from __future__ import absolute_import, division

from math import asin, cos, pi, sin, sqrt

EARTH_RADIUS_KM = 6371.0088  # the mean radius of the WGS 84 ellipsoid
_RADIANS = pi / 180
_HALF_RADIANS = pi / 360


def great_circle_km(lat1, lon1, lat2, lon2):
    # type: (float, float, float, float) -> float
    """By the haversine formula. Raises ValueError for a place that is not on the globe."""
    if not (abs(lat1) <= 90.0 and abs(lat2) <= 90.0 and abs(lon1) <= 360.0 and abs(lon2) <= 360.0):
        raise ValueError("not latitudes and longitudes")
    north, east = sin((lat2 - lat1) * _HALF_RADIANS), sin((lon2 - lon1) * _HALF_RADIANS)
    haversine = north * north + cos(lat1 * _RADIANS) * cos(lat2 * _RADIANS) * east * east
    return 2.0 * EARTH_RADIUS_KM * asin(sqrt(haversine) if haversine < 1.0 else 1.0)


def in_box(lat, lon, south, west, north, east):
    # type: (float, float, float, float, float, float) -> bool
    if not -90.0 <= south <= north <= 90.0:
        raise ValueError("expected -90 <= south <= north <= 90, found south %s and north %s" % (south, north))
    if not south <= lat <= north:
        return False
    if west <= east:
        return west <= lon <= east or west <= lon - 360.0 <= east or west <= lon + 360.0 <= east
    if not west > east:
        raise ValueError("expected longitudes, found west %s and east %s" % (west, east))
    if west - east > 360.0:  # west is on the scale 0 to 360, and east on -180 to 180
        west -= 360.0
    # Test the gap outside the box, since adding 360 to an edge could round it.
    in_gap = east < lon < west or east < lon - 360.0 < west or east < lon + 360.0 < west
    return abs(lon) <= 360.0 and not in_gap
