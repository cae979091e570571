# The solvers and the libraries that programs may import. ReLoop builds this on first use,
# with the wheels already in the context. Do not publish it: gurobipy's licence forbids that.
ARG BASE
FROM ${BASE} AS install
USER root
COPY wheels /wheels
RUN PYTHONPATH=$(echo /wheels/pip-*.whl) python3 -m pip install --quiet --no-index --no-cache-dir \
    --find-links /wheels --target /opt/reloop --requirement /wheels/requirements.txt

FROM ${BASE}
USER root
COPY --from=install /opt/reloop /opt/reloop
# Slim images drop the standard library's bytecode, which every sandbox would compile again.
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"
