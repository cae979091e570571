# The sandbox image: the runner on top of packages.Dockerfile.
ARG BASE
FROM ${BASE}
COPY runner /opt/reloop/reloop
RUN python3 -m compileall -q /opt/reloop/reloop && chmod -R a+rX /opt/reloop/reloop
USER 65534:65534
ENTRYPOINT ["python3", "-m", "reloop.runner"]
CMD []
