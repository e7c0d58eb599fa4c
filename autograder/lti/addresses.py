"""Which addresses are the LMS's. No other is ever requested."""

import re
from urllib.parse import urlsplit, urlunsplit

from autograder.model.errors import UserError
from autograder.record.lms import Platform

# Nothing in it can be read in two ways, or end the header of a page's policy.
ADDRESS = re.compile(r"(https?)://([a-z0-9.-]+)(?::(\d{1,5}))?(?:[/?][!-\[\]-~]*)?", re.IGNORECASE)
LOOPBACK = ("127.0.0.1", "localhost")


def origin_of(url: str) -> str:
    """Return the scheme, host and port. It is nothing unless they are HTTPS, or this machine."""
    if not (found := ADDRESS.fullmatch(url)):
        return ""
    scheme, host, port = found[1].lower(), found[2].lower(), found[3]
    if scheme == "http" and host not in LOOPBACK:
        return ""
    return f"{scheme}://{host}" + (
        f":{port}" if port and (scheme, port) != ("https", "443") else ""
    )


def as_typed(url: str, option: str) -> str:
    """Return an address that the instructor gave, without a slash at its end."""
    url = url.strip() if "://" in url else f"https://{url.strip()}"
    if not origin_of(url) or "?" in url or "#" in url:
        raise UserError(f"Give {option} an HTTPS address, such as https://example.edu.")
    return origin_of(url) + urlsplit(url).path.rstrip("/")


def site_in(url: str) -> str:
    """Return the LMS's own address, from that of any of its usual pages."""
    pages = r"/(courses?|accounts|my|login|mod|admin|user|index\.php)(?![\w-]).*|/?[?#].*"
    return as_typed(re.sub(rf"(?<![/:])(?:{pages})", "", url.strip(), count=1), "--site")


def hosted_canvas(site: str) -> tuple[str, str]:
    """Return the issuer and the sign-in address that Instructure uses for this site."""
    stage = next((f"{one}." for one in ("beta", "test") if f".{one}.instructure." in site), "")
    return f"https://canvas.{stage}instructure.com", f"https://sso.{stage}canvaslms.com"


def origins_of(platform: Platform) -> list[str]:
    sites = platform.sites.split()
    if platform.is_canvas and urlsplit(sites[0]).hostname not in LOOPBACK:
        sites += hosted_canvas(sites[0])
    return list(dict.fromkeys(map(origin_of, sites)))


def require_theirs(platform: Platform, url: str) -> str:
    if origin_of(url) in origins_of(platform):
        return url
    if not origin_of(url):
        raise UserError(f"{platform.name} gave an address that is not HTTPS, so it was not used.")
    raise UserError(
        f"{platform.name} gave an address at {origin_of(url)}, so it was not used. If that is its "
        f"own, the instructor can add it: `clusterlab lti --also {origin_of(url)}`."
    )


def below(url: str, part: str) -> str:
    """Add to the path. Moodle's addresses end in a query, which must stay at the end."""
    parts = urlsplit(url)
    return urlunsplit(parts._replace(path=f"{parts.path.rstrip('/')}/{part}"))
