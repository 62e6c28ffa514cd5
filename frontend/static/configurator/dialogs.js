// The dialogs and the picker, whose code is fetched when one is first opened.

import { toast } from "../shared/widgets.js";

function onDemand(file, name) {
  let isLoading = false;
  return async (...parameters) => {
    if (isLoading) return;
    isLoading = true;
    const module = await import(file).catch(() => toast("The server could not be reached. Reload the page: your choices are kept."));
    isLoading = false;
    return module?.[name](...parameters);
  };
}

export const compareBuilds = onDemand("./compare.js", "compareBuilds");
export const compareParts = onDemand("./compare.js", "compareParts");
export const createPicker = onDemand("./picker.js", "createPicker");
export const openGallery = onDemand("./gallery.js", "openGallery");
export const openHelp = onDemand("./help.js", "openHelp");
export const openOrder = onDemand("./order.js", "openOrder");
export const openPopular = onDemand("./popular.js", "openPopular");
export const openRepair = onDemand("./repair.js", "openRepair");
