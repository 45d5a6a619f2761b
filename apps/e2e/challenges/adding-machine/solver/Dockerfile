FROM debian:12-slim
COPY solve.sh /
CMD ["bash", "/solve.sh"]
