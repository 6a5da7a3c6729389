# Copy this job into .gitlab-ci.yml, and set CRONLINT_REPOSITORY to the git URL of cronlint.
cronlint:
  image: rust:1
  variables:
    CARGO_INSTALL_ROOT: $CI_PROJECT_DIR/.cronlint
  cache:
    key: cronlint
    paths: [.cronlint]
  script:
    - cargo install --locked --git "$CRONLINT_REPOSITORY" cronlint
    - .cronlint/bin/cronlint --format gitlab --fail-on never --output gl-code-quality-report.json
    - .cronlint/bin/cronlint
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
