# One server on SQLite. Without TEXTUREFIND_API_KEY, the first start prints a key in the log.
services:
  texturefind:
    build: .
    environment:
      - TEXTUREFIND_API_KEY
      - TEXTUREFIND_DESCRIPTORS
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    restart: unless-stopped
    stop_grace_period: 40s

volumes:
  data:
