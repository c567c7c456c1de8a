"""The floor for `difflore serve`: the same framework, with a route and a page that do nothing."""

import socket

import uvicorn
from fastapi import FastAPI
from fastapi.responses import HTMLResponse

PAGE = """<article data-loaded data-id="0">0</article><script>
const card = document.querySelector("article");
onkeydown = () => (card.textContent = ++card.dataset.id);
</script>"""

app = FastAPI()


@app.get("/", response_class=HTMLResponse)
async def page() -> str:
    return PAGE


@app.api_route("/{path:path}", methods=["GET", "POST"])
async def nothing() -> list[str]:
    return []


listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"Serving at http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).run([listener])
