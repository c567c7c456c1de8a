# For .gitlab-ci.yml. GITLAB_TOKEN is a masked variable that holds a project access token with the api scope.
.difflore:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  before_script:
    - python -I -m pip install --quiet "git+https://github.com/OWNER/difflore@main"

difflore-merge-request:
  extends: .difflore
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  allow_failure:
    exit_codes: 1 # stale docs
  script:
    # Settings and learned labels come from the default branch.
    - git fetch --quiet origin "$CI_DEFAULT_BRANCH"
    - git checkout --quiet --detach FETCH_HEAD
    - url="$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID"
    - if [ -n "$GITLAB_TOKEN" ]; then difflore label --apply "$url"; fi
    - if [ -n "$GITLAB_TOKEN" ] && [ -z "$CI_MERGE_REQUEST_DESCRIPTION" ]; then difflore describe --apply "$url"; fi
    - difflore docs "$CI_MERGE_REQUEST_DIFF_BASE_SHA...$CI_COMMIT_SHA"

difflore-notes:
  extends: .difflore
  rules:
    - if: $CI_COMMIT_TAG
  script:
    - git fetch --quiet --tags origin
    - difflore notes --tag "$CI_COMMIT_TAG" ${GITLAB_TOKEN:+--forge} > release-notes.md
  artifacts:
    paths: [release-notes.md]
