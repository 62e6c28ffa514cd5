// Shows the configurator where this script stands in a shop's own page, and hands that page the finished build.
// <script src="https://pickwell.example/static/embed.js" data-product="pc" async></script>
(() => {
  const script = document.currentScript;
  const address = new URL("/", script.src);
  const { product, checkout = "cart", height = "min(92vh, 60rem)" } = script.dataset;
  address.search = new URLSearchParams({ ...(product && { product }), checkout, embed: location.origin });

  const frame = Object.assign(document.createElement("iframe"), {
    src: address,
    title: "Product configurator",
    allow: "clipboard-write",
  });
  Object.assign(frame.style, { width: "100%", height, border: "0" });
  script.after(frame);

  addEventListener("message", ({ source, origin, data, ports }) => {
    if (source !== frame.contentWindow || origin !== address.origin || data?.type !== "pickwell:build")
      return;
    let taken = false;
    const event = new CustomEvent(data.type, { bubbles: true, cancelable: true });
    // A page cannot be asked whether anything listens, but a listener that takes the build reads it.
    Object.defineProperty(event, "detail", { get: () => ((taken = true), data.build) });
    const opensCart = frame.dispatchEvent(event) && /^https?:/i.test(data.build.cart_url);
    ports[0]?.postMessage(taken || opensCart || event.defaultPrevented);
    if (opensCart) location.assign(data.build.cart_url);
  });
})();
