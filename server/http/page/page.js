// The schema needs the token too. The token stays in this closure: no URL, storage or cookie has it.
const form = document.querySelector("form");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const authorization = `Bearer ${form.querySelector("input").value.trim()}`;
  try {
    const answer = await fetch("../openapi.json", { headers: { authorization } });
    if (!answer.ok) throw new Error(answer.status === 401 ? "That is not the token." : answer.statusText);
    SwaggerUIBundle({
      spec: await answer.json(),
      domNode: document.querySelector("main"),
      requestInterceptor: (request) => {
        request.headers.Authorization = authorization;
        return request;
      },
      showMutatedRequest: false, // The `curl` line on the screen has no token.
      tryItOutEnabled: true,
    });
    form.remove();
  } catch (error) {
    form.querySelector("output").textContent = error.message;
  }
});
