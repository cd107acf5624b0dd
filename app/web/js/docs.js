// Start Swagger UI.

/** A file's type in OpenAPI is "string", so the button for another one would say "Add string item". */
const callFilesFiles = () => ({
  afterLoad({ fn }) {
    const label = fn.getSchemaObjectTypeLabel;
    fn.getSchemaObjectTypeLabel = (schema) => (schema?.get?.("format") === "binary" ? "file" : label(schema));
  },
});

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#swagger-ui",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
  plugins: [callFilesFiles],
});
