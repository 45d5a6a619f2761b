FROM debian:12-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends openssh-client sshpass \
  && rm -rf /var/lib/apt/lists/*
# ssh refuses to run as a user that /etc/passwd does not have.
RUN useradd --uid 1000 solver
COPY solve.sh /
CMD ["sh", "/solve.sh"]
