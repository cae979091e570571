# A Ray node: ReLoop, vLLM and bubblewrap. From a checkout, so that only committed files get in:
#   git archive HEAD | docker build -f containers/node/Dockerfile -t REGISTRY/reloop-node -
# Keep it in a private registry: gurobipy's licence forbids publishing it.

# Any Debian or Ubuntu image with Python 3.11 or later. vLLM's wheels bring their own CUDA libraries.
ARG BASE=python:3.11-slim
FROM ${BASE}
USER root

# gcc: vLLM compiles kernels as it starts. procps, rsync and ssh: `ray up`. wget: KubeRay's probes.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap gcc libc6-dev openssh-client procps rsync wget \
    && (python3 -c "import ensurepip" || apt-get install -y --no-install-recommends python3-dev python3-venv) \
    && rm -rf /var/lib/apt/lists/*

# Empty for a node that hosts no model.
ARG EXTRAS=vllm
COPY pyproject.toml README.md /src/
COPY configs /src/configs
COPY containers /src/containers
COPY reloop /src/reloop
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --quiet --no-cache-dir "/src${EXTRAS:+[$EXTRAS]}"

# Both launchers use a login shell, which resets PATH.
RUN echo 'PATH=/opt/venv/bin:$PATH' > /etc/profile.d/reloop.sh \
    && /usr/sbin/useradd --create-home --non-unique --uid 1000 reloop \
    && install -d -o reloop /data
ENV PATH=/opt/venv/bin:$PATH \
    HOME=/home/reloop \
    HF_HOME=/data/huggingface \
    RELOOP_CACHE_DIR=/data/cache \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=disabled \
    VLLM_NO_USAGE_STATS=1
# At Ray's low default priority, other work on the node could starve a program into a `timeout`.
ENV RAY_worker_niceness=0

# Not root, under which bubblewrap's limit on processes does not hold.
USER 1000
WORKDIR /home/reloop
# Without this file, a Ray head asks cloud metadata addresses where it runs.
RUN echo '{}' > ray_bootstrap_config.yaml
CMD ["bash"]
