document.title = "Saltern";
