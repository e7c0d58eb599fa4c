# clusterlab for staff on macOS or Windows. docs/safety.md has the recipe.
FROM python:3.12-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends libseccomp2 \
 && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md /staff/source/
COPY assignments /staff/source/assignments
COPY autograder /staff/source/autograder
COPY data /staff/source/data
COPY solutions /staff/source/solutions

# Student code may run as another user, so the solutions and the course are closed to all but root.
# The course lies inside /staff, because a folder shared from the host may ignore permissions.
RUN pip install --no-cache-dir /staff/source \
 && rm -rf /staff/source \
 && chmod 700 /staff /root "$(python -c 'import autograder; print(*autograder.__path__)')" \
 && python -c "import matplotlib.pyplot"

WORKDIR /staff/course
ENTRYPOINT ["clusterlab"]
