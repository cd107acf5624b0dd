FROM python:3.11.14-slim-bookworm

ENV TEXTUREFIND_DATA_DIR=/data \
    TEXTUREFIND_HOST=0.0.0.0 \
    TEXTUREFIND_CACHE_DIR=/var/cache/texturefind \
    PYTHONUNBUFFERED=1

COPY pyproject.toml constraints.txt README.md /src/
COPY app /src/app
COPY migrations /src/migrations
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[postgres]" \
    && useradd --create-home --uid 10001 texturefind \
    && install --directory --owner texturefind --mode 700 /data \
    && install --directory --owner texturefind /var/cache/texturefind

USER texturefind
# Bake in the prepared network and the compiled kernels. The download itself is not kept.
RUN HF_HOME=/tmp/download texturefind prepare && rm -rf /tmp/download

VOLUME /data
EXPOSE 8000
# On a processor unlike the builder's, the first start compiles the kernels again.
HEALTHCHECK --start-period=180s --interval=15s --timeout=10s \
    CMD ["python", "-c", "import os, httpx; httpx.get(f\"http://127.0.0.1:{os.getenv('TEXTUREFIND_PORT', 8000)}/healthz\", trust_env=False).raise_for_status()"]
ENTRYPOINT ["texturefind"]
CMD ["serve"]
