"""The part that a file plays in a project, told from its path."""

import re
from functools import lru_cache
from typing import Literal

from difflore.diffs.languages import language_of

Role = Literal["source", "test", "docs", "example", "changelog", "build", "ci", "config", "lock", "generated", "asset"]

# The first match wins. Paths are matched in lower case with a leading slash.
_RULES: tuple[tuple[Role, str], ...] = (
    ("lock", r"[.-]lock(?:\.json|\.ya?ml|b|file)?$|/(?:go\.sum|package\.resolved|npm-shrinkwrap\.json)$"),
    (
        "generated",
        r"/(?:vendor|vendored|third[_-]?party|node_modules|dist|generated|\.yarn|pods)/|\.min\.(?:js|css)$|\.map$"
        r"|\.pb\.\w+$|_pb2\w*\.pyi?$|[._](?:g|gen|generated|designer|freezed)\.\w+$|/man/[^/]+\.rd$|\.pbxproj$"
        r"|/namespace$|/rcppexports\.\w+$",
    ),
    (
        "changelog",
        r"/(?:change-?log|changes|history|news|release[-_]?notes|releases)(?:\.(?:md|rst|txt|adoc|rdoc|mdx|markdown))?$"
        r"|/(?:\.?changelogs?(?:\.d)?|\.changesets?|\.?changes|newsfragments|release-?notes|whatsnew)/[^/]+\.(?:md|rst|txt|json)$",
    ),
    (
        "ci",
        r"^/(?:\.github/(?:workflows|actions|scripts)|\.circleci|\.buildkite|\.?ci|\.kokoro|\.azure-pipelines|\.gitlab/ci)/"
        r"|/\.?(?:travis|gitlab-ci|appveyor|cirrus|drone|azure-pipelines[^/]*|codecov|dependabot|bitbucket-pipelines|mergify)"
        r"\.ya?ml$|/jenkinsfile$",
    ),
    (
        "build",
        r"/(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|[\w-]*requirements[\w.-]*\.(?:txt|in)|requirements/[^/]+"
        r"|cargo\.toml|go\.mod|gemfile|rakefile|podfile|pipfile|pom\.xml|composer\.json|pubspec\.yaml|description|mix\.exs"
        r"|package(?:@[\w.-]+)?\.swift|(?:gnu)?makefile(?:\.\w+)?|makevars(?:\.\w+)?|cmakelists\.txt|meson\.build|configure(?:\.ac)?"
        r"|dockerfile[^/]*|build\.(?:rs|properties|xml|bazel|sh|ps1)|tox\.ini|noxfile\.py|manifest\.in|global\.json|gradlew(?:\.bat)?"
        r"|gradle(?:-wrapper)?\.properties|[\w-]*\.versions\.toml|project/\w+\.scala|tsconfig[\w.]*\.json|justfile"
        r"|(?:webpack|rollup|vite|babel)\.config\.\w+)$"
        r"|\.(?:gradle(?:\.kts)?|sbt|gemspec|podspec|[cf]sproj|props|targets|slnx?|nuspec|cmake|mk|m4|bzl|nix|cabal)$",
    ),
    (
        "test",
        r"[/._-](?:tests?|specs|testing|__tests__|testdata|fixtures?|e2e|__snapshots__|benchmarks?|benches|bench|fuzz)/"
        r"|/spec/|/test[_-][^/]+$|[/._-](?:tests?|spec)\.\w+$|/conftest\.py$|\.snap$|/src/it/",
    ),
    ("asset", r"\.(?:png|jpe?g|gif|svg|ico|webp|pdf|woff2?|ttf|eot|mp[34]|zip|gz|jar|bin|rda|rds)$"),
    (
        "docs",
        r"\.(?:md|mdx|markdown|rst|adoc|asciidoc|rdoc|rmd|qmd|tex|pod)$|/(?:docs?|documentation|website|vignettes|man|guides?)/"
        r"|/(?:readme|authors|contributors|contributing|licen[sc]e|copying|notice)(?:\.txt)?$|/_?(?:mkdocs|pkgdown)\.ya?ml$",
    ),
    ("example", r"/(?:examples?|samples?|demos?|tutorials?|playgrounds?)/"),
    (
        "config",
        r"/\.[^/]+$|^/\.[^/]+/|^/[^/]+\.(?:json5?|ya?ml|toml|ini|cfg|conf|xml|neon|config\.\w+)$|/codeowners$",
    ),
)
_PATTERNS = tuple((role, re.compile(pattern)) for role, pattern in _RULES)
_CAPITALISED_TEST = re.compile(r"[a-z0-9](?:Tests?|Spec|Suite|IT)(?:\.\w+$|/)")


@lru_cache(maxsize=8192)
def role_of(path: str) -> Role:
    lowered = f"/{path.lower()}"
    role: Role = next((role for role, pattern in _PATTERNS if pattern.search(lowered)), "source")
    if role == "source" and _CAPITALISED_TEST.search(path) and language_of(path).definitions:
        return "test"
    return role
